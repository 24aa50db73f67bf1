<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="meadow" tilewidth="16" tileheight="16" tilecount="32" columns="8">
 <image source="meadow.png" width="128" height="64"/>
 <tile id="2">
  <properties>
   <property name="cost" type="int" value="4"/>
  </properties>
 </tile>
 <tile id="3">
  <properties>
   <property name="cost" type="int" value="1"/>
  </properties>
 </tile>
 <tile id="4">
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="0" width="16" height="16"/>
  </objectgroup>
 </tile>
 <tile id="5">
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="0" width="16" height="16"/>
  </objectgroup>
 </tile>
 <tile id="6">
  <objectgroup draworder="index" id="2">
   <object id="1" x="1" y="3" width="14" height="12">
    <ellipse/>
   </object>
  </objectgroup>
 </tile>
 <tile id="7">
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="11" width="16" height="4"/>
  </objectgroup>
 </tile>
 <tile id="8">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="9">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="10">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="11">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="12">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="13">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="14">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="15">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="16">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="17">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="18">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="19">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="20">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="21">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="22">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="23">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <wangsets>
  <wangset name="Shore" type="edge" tile="23">
   <wangcolor name="Grass" color="#548a4a" tile="0" probability="1"/>
   <wangcolor name="Water" color="#2c68b0" tile="23" probability="1"/>
   <wangtile tileid="8" wangid="1,0,1,0,1,0,1,0"/>
   <wangtile tileid="9" wangid="2,0,1,0,1,0,1,0"/>
   <wangtile tileid="10" wangid="1,0,2,0,1,0,1,0"/>
   <wangtile tileid="11" wangid="2,0,2,0,1,0,1,0"/>
   <wangtile tileid="12" wangid="1,0,1,0,2,0,1,0"/>
   <wangtile tileid="13" wangid="2,0,1,0,2,0,1,0"/>
   <wangtile tileid="14" wangid="1,0,2,0,2,0,1,0"/>
   <wangtile tileid="15" wangid="2,0,2,0,2,0,1,0"/>
   <wangtile tileid="16" wangid="1,0,1,0,1,0,2,0"/>
   <wangtile tileid="17" wangid="2,0,1,0,1,0,2,0"/>
   <wangtile tileid="18" wangid="1,0,2,0,1,0,2,0"/>
   <wangtile tileid="19" wangid="2,0,2,0,1,0,2,0"/>
   <wangtile tileid="20" wangid="1,0,1,0,2,0,2,0"/>
   <wangtile tileid="21" wangid="2,0,1,0,2,0,2,0"/>
   <wangtile tileid="22" wangid="1,0,2,0,2,0,2,0"/>
   <wangtile tileid="23" wangid="2,0,2,0,2,0,2,0"/>
  </wangset>
 </wangsets>
</tileset>
